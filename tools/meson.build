# A folder declares a command by adding a row to `tools`: its name and its sources.
#     tools += {'nir-run': files('main.c')}
# A Python program is a row of `scripts`: its folder in the build and its modules there.
# Each ends up as build/NAME, and is installed.
tools = {}
scripts = {}
subdir('common')
subdir('opt')
subdir('report')
subdir('run')
subdir('check')
subdir('prove')
subdir('bisect')
subdir('reduce')
subdir('fuzz')
subdir('gen')
subdir('update-checks')
subdir('op-tables')
