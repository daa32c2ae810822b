foreach name : ['tables', 'views']
  sources += custom_target(
    input: name + '.sql', output: 'schema_' + name + '.c', capture: true,
    command: [embed, 'schema_' + name, '@INPUT@'],
  )
endforeach
