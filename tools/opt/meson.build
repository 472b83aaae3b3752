tools += {'opt-run': files('feed.c', 'main.c', 'results.c')}
