sources += files(
  'chunk.c',
  'encodings.c',
  'metadata.c',
  'thrift.c',
  'writer.c',
)
