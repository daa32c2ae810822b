suites += {'server': files('../faults/bad_luck.c', 'answers.c', 'guards.c', 'limits.c', 'serving.c', 'writers.c')}
