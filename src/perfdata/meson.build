sources += files(
  'diagnostics.c',
  'events.c',
  'header.c',
  'identify.c',
  'input.c',
  'log_reader.c',
  'reader.c',
  'record_stream.c',
  'time_order.c',
  'unpack.c',
)
