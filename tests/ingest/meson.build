suites += {'ingest': files(
  'container.c',
)}
