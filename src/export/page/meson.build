# esbuild joins each page's modules with the parts of D3 that they use.
esbuild = find_program('esbuild')
node_modules = get_option('node_modules')
assert(import('fs').is_dir(node_modules / 'd3-scale'),
  'D3 is not in ' + node_modules + '. Install node-d3, or name its folder with -Dnode_modules')

# Otherwise another D3, in a node_modules beside or above the source, would go first.
d3 = []
foreach module : ['d3-array', 'd3-axis', 'd3-brush', 'd3-scale', 'd3-selection']
  d3 += '--alias:@0@=@1@'.format(module, node_modules / module)
endforeach

components = files(
  'components/answers.js', 'components/bars.js', 'components/charts.js', 'components/elements.js', 'components/flame.js',
  'components/heatmap.js', 'components/levels.js', 'components/lines.js', 'components/listing.js',
  'components/plot.js', 'components/tables.js', 'components/tooltip.js', 'components/tree.js', 'components/values.js',
)
scripts = {
  'page_script': files('exported/main.js', 'exported/sections.js', 'exported/summary.js'),
  'live_script': files(
    'live/main.js', 'live/api.js', 'live/data_tabs.js', 'live/explore.js', 'live/header.js', 'live/layout.js',
    'live/panel.js', 'live/recordings.js', 'live/report_tabs.js', 'live/selection.js', 'live/state.js',
  ),
}
embedded = {'page_html': 'exported/page.html', 'live_html': 'live/page.html', 'page_style': 'page.css'}
foreach name, modules : scripts
  embedded += {name: custom_target(
    input: modules[0], output: name + '.js', depend_files: modules + components, env: {'NODE_PATH': node_modules},
    command: [esbuild, '@INPUT@', d3, '--outfile=@OUTPUT@', '--bundle', '--minify', '--log-level=error',
      '--banner:js=/* Holds parts of D3, Copyright Mike Bostock, under the BSD 3-Clause and ISC licenses. */'],
  )}
endforeach
foreach name, file : embedded
  sources += custom_target(input: file, output: name + '.c', capture: true, command: [embed, name, '@INPUT@'])
endforeach
