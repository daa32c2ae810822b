sources += files(
  'batch.c',
  'clients.c',
  'exchange.c',
  'jobs.c',
  'listener.c',
  'openapi.c',
  'replies.c',
  'routes.c',
  'server.c',
  'token.c',
)

sources += custom_target(
  input: 'openapi_base.json', output: 'openapi_base.c', capture: true, command: [embed, 'openapi_base', '@INPUT@'],
)
