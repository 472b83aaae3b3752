subdir('world')
