# A folder declares a command by adding a row to `tools`: its name and its sources.
#     tools += {'nir-run': files('run.c')}
# A script is a row of `scripts`, likewise. Each ends up as build/NAME, and is installed.
tools = {}
scripts = {}
subdir('common')
subdir('opt')
subdir('exec')
subdir('prove')
subdir('triage')
scripts += {'nir-update-checks': files('update-checks/nir-update-checks')}
