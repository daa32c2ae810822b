sources += custom_target(
  input: 'views.sql', output: 'schema_views.c', capture: true,
  command: [embed, 'schema_views', '@INPUT@'],
)
