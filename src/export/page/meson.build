# The scripts share one scope, and main.js starts the page.
page_script = custom_target(
  input: ['values.js', 'elements.js', 'tables.js', 'charts.js', 'flame.js', 'lines.js', 'listings.js',
    'summary.js', 'main.js'],
  output: 'page.js', capture: true, command: [find_program('cat'), '@INPUT@'],
)
foreach name, file : {'page_html': 'page.html', 'page_style': 'page.css', 'page_script': page_script}
  sources += custom_target(input: file, output: name + '.c', capture: true, command: [embed, name, '@INPUT@'])
endforeach
