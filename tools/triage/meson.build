judging = files('sandbox.c', 'script.c', 'testcase.c')
tools += {'nir-gen': files('gen.c')}
tools += {
  'nir-bisect': files('bisect.c', 'bisect_log.c', 'bisect_pipeline.c') + judging,
  'nir-fuzz': files('campaign.c', 'findings.c', 'fuzz.c', 'shrink.c') + judging,
  'nir-reduce': files('reduce.c', 'shrink.c') + judging,
}
