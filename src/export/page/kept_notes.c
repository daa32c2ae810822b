#include "export/page/kept_notes.h"

static void keep_note(void *context, const char *message)
{
    struct kept_notes *notes = context;
    text_add(&notes->json, notes->json.count ? "," : "");
    notes->add_value(&notes->json, text_value(message), STYLE_PROSE);
}

static int pass_on_cancelled(void *context)
{
    const struct monitor *user = ((struct kept_notes *)context)->user;
    return user->cancelled && user->cancelled(user->context);
}

void kept_notes_init(struct kept_notes *notes, const struct monitor *user, value_writer add_value)
{
    *notes = (struct kept_notes){
        {.notice = keep_note, .cancelled = pass_on_cancelled, .context = notes}, user, add_value, {0}};
}

void kept_notes_free(struct kept_notes *notes)
{
    vec_free(&notes->json);
}
