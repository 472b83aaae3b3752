tools += {
  'opt-run': files('check.c', 'expect.c', 'feed.c', 'job.c', 'main.c', 'results.c', 'timing.c', 'watch.c'),
}
