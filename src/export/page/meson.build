# esbuild joins each page's modules with the parts of D3 and CodeMirror that they use.
esbuild = find_program('esbuild')
node_modules = get_option('node_modules')

# Otherwise another copy, in a node_modules beside or above the source, would go first.
page_aliases = []
foreach module : ['d3-array', 'd3-axis', 'd3-brush', 'd3-scale', 'd3-selection', 'codemirror']
  assert(import('fs').is_dir(node_modules / module), module + ' is not in ' + node_modules +
    '. Install node-d3 and libjs-codemirror, or name their folder with -Dnode_modules')
  page_aliases += '--alias:@0@=@1@'.format(module, node_modules / module)
endforeach

components = files(
  'components/answers.js', 'components/bars.js', 'components/changes.js', 'components/charts.js',
  'components/elements.js', 'components/findings.js', 'components/flame.js', 'components/heatmap.js',
  'components/layout.js', 'components/levels.js', 'components/lines.js', 'components/listing.js', 'components/plot.js',
  'components/tables.js', 'components/take_away.js', 'components/tooltip.js', 'components/tree.js',
  'components/values.js',
)
d3_notice = 'Holds parts of D3, Copyright Mike Bostock, under the BSD 3-Clause and ISC licenses.'
editor_notice = 'Holds CodeMirror, Copyright Marijn Haverbeke and others, under the MIT license.'
bundles = {
  'page_script': ['js', d3_notice, files('exported/main.js', 'exported/sections.js', 'exported/summary.js') + components],
  'live_script': ['js', d3_notice + ' ' + editor_notice, files(
    'live/main.js', 'live/answering.js', 'live/api.js', 'live/code_tabs.js', 'live/data_tabs.js', 'live/diff_tab.js',
    'live/explore.js', 'live/findings_tab.js', 'live/header.js', 'live/links.js', 'live/panel.js', 'live/recordings.js',
    'live/report_tabs.js', 'live/selection.js', 'live/sql_tab.js', 'live/state.js',
  ) + components],
  'live_style': ['css', editor_notice, files('live/page.css', 'page.css')],
}
embedded = {'page_html': 'exported/page.html', 'live_html': 'live/page.html', 'page_style': 'page.css'}
foreach name, bundle : bundles
  embedded += {name: custom_target(
    input: bundle[2][0], output: name + '.' + bundle[0], depend_files: bundle[2], env: {'NODE_PATH': node_modules},
    command: [esbuild, '@INPUT@', page_aliases, '--outfile=@OUTPUT@', '--bundle', '--minify', '--log-level=error',
      '--banner:@0@=/* @1@ */'.format(bundle[0], bundle[1])],
  )}
endforeach
foreach name, file : embedded
  sources += custom_target(input: file, output: name + '.c', capture: true, command: [embed, name, '@INPUT@'])
endforeach
