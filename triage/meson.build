# The library checks its steps with the harness. The rest serves the tools alone.
subdir('harness')
triage_sources = []
subdir('bisect')
subdir('reduce')
subdir('generate')
subdir('opt')
subdir('report')
