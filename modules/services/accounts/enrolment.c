/* One transaction, so that of two who want a name at once, one gets it. */
#include "enrolment.h"

#include "directory.h"

static tyd_status enter_in_directory(tyd_ctx *ctx, enrolment *self) {
    const char *name = self->name;
    if (name && self->subject) {
        tyd_status status = directory_check_name(ctx, self->guest ? self->guest : "", name);
        if (status != TYD_OK && !tyd_is_refusal(status)) return status;
        if (status != TYD_OK) name = NULL;
    }
    if (!self->guest)
        return directory_add(ctx, name, self->subject ? "Player" : "Guest", &self->profile);
    Accounts__Profile *guest;
    TYD_TRY(directory_by_id(ctx, self->guest, &guest));
    self->profile = *guest;
    return name ? directory_rename(ctx, &self->profile, name) : TYD_OK;
}

static tyd_status enrol(tyd_ctx *ctx, void *data) {
    enrolment *self = data;
    TYD_TRY(enter_in_directory(ctx, self));
    if (self->subject) TYD_TRY(directory_tie(ctx, &self->profile, self->subject));
    return keeping_enrol_call_to(ctx, ACCOUNT(self->profile.account), &self->proof,
                                 &self->admission);
}

tyd_status enrolment_run(tyd_ctx *ctx, enrolment *self) {
    return tyd_transact(ctx, &(tyd_transaction_def){.fn = enrol, .data = self});
}
