#include "tools/common/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/common/process.h"

enum { BAR_WIDTH = 20, USUAL_COLUMNS = 80 };
static const double QUIET_SECONDS = 1, SECONDS_PER_FRAME = 0.1;

nt_progress nt_progress_start(void) {
    return (nt_progress){isatty(STDERR_FILENO), false, nt_now() + QUIET_SECONDS};
}

static size_t terminal_columns(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
                                                                       : USUAL_COLUMNS;
}

static void draw_bar(double fraction, nt_buf *line) {
    nt_buf_putc(line, '[');
    for (int i = 0; i < BAR_WIDTH; i++)
        nt_buf_putc(line, i + 1 <= fraction * BAR_WIDTH ? '#' : '.');
    nt_buf_printf(line, "] %3.0f%% ", NT_MIN(fraction, 1) * 100);
}

void nt_progress_show(nt_progress *progress, double fraction, const char *format, ...) {
    if (!progress->terminal || nt_now() < progress->next_draw)
        return;
    progress->next_draw = nt_now() + SECONDS_PER_FRAME;
    progress->shown = true;
    nt_buf line = {0};
    if (fraction >= 0)
        draw_bar(fraction, &line);
    va_list args;
    va_start(args, format);
    nt_buf_vprintf(&line, format, args);
    va_end(args);
    /* A line that wraps cannot be drawn over. */
    size_t room = terminal_columns() - 1;
    line.length = NT_MIN(line.length, room);
    fprintf(stderr, "\r%s\033[K", nt_buf_text(&line));
    nt_buf_free(&line);
}

void nt_progress_clear(nt_progress *progress) {
    if (progress->shown)
        fputs("\r\033[K", stderr);
    progress->shown = false;
}
