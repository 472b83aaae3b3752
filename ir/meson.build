subdir('ops')
subdir('analysis')
subdir('eval')
