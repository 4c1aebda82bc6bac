/* cairn-describe: writes Cairn's descriptions from a game's own headers. See job.h for how. */
#include <errno.h>
#include <stdio.h>

#include "questions.h"

static void reach_named_types(Job *job) {
    EACH (const char *, given, job->options.types) {
        const char *space = strrchr(*given, ' ');
        const char *name = space ? space + 1 : *given;
        Type *type = find_record(&job->catalog, name);
        type = type ? type : find_enum(&job->catalog, name);
        if (!type || !is_complete(type)) {
            complain(job, 0, format("the headers do not define a struct %s", name));
            continue;
        }
        if (!type->is_name_settled && find_ordinary(&job->catalog, name).kind == CXCursor_TypedefDecl &&
            !space)
            type->name = name;
        reach(job, type);
    }
}

/* Describing a type may add more to the queue. Returns how many are done. */
static ptrdiff_t describe_queue(Job *job, ptrdiff_t done) {
    for (; done < arrlen(job->queue); done++) {
        Type *type = job->queue[done];
        if (is_enum(type))
            type->lines = describe_names(job, type, type->block);
        else
            describe_record(job, type);
    }
    return done;
}

/* Finds the decisions behind the open ones too, so that they need not come to light a few at a time. */
static void look_ahead(Job *job, ptrdiff_t done) {
    job->looks_ahead = true;
    for (ptrdiff_t i = 0; i < arrlen(job->ahead); i++) {
        reach(job, job->ahead[i]);
        done = describe_queue(job, done);
    }
}

static void describe_everything(Job *job) {
    EACH (Call, call, job->scan.calls) {
        if (call->expansion && equal(call->name, "CAIRN_GLOBALS"))
            describe_globals(job, call);
    }
    EACH (const Block, list, job->symbol_lists)
        describe_symbols(job, list);
    EACH (Block *, list, job->name_lists)
        (*list)->description = describe_names(job, NULL, *list);
    look_ahead(job, describe_queue(job, 0));
}

static void warn_of_unused_rules(const Job *job) {
    EACH (const Rule, rule, job->rules) {
        if (!rule->is_used)
            (void)fprintf(stderr, "%s:%u: warning: no member is left for this decision about every %s\n",
                          short_path(job->options.decisions), rule->call->line, rule->call->arguments[0]);
    }
}

static int run(Job *job) {
    job->parser.flags = job->options.flags;
    job->output_folder = full_path(folder_of(job->options.output));
    if (!job->output_folder) {
        (void)fprintf(stderr, "cairn-describe: cannot write %s: %s\n", job->options.output, strerror(errno));
        return STATUS_TROUBLE;
    }
    if (!job->options.check && !may_write(job))
        return STATUS_TROUBLE;
    const int status = read_sources(job);
    if (status != STATUS_DONE)
        return status;
    take_decisions(job);
    reach_named_types(job);
    if (job->errors)
        return STATUS_UNFINISHED;
    describe_everything(job);
    if (job->questions)
        print_questions(job);
    if (job->questions || job->errors)
        return STATUS_UNFINISHED;
    warn_of_unused_rules(job);
    return deliver(job);
}

int main(int count, char **arguments) {
    Job job = {0};
    int status = STATUS_TROUBLE;
    if (count > 0 && read_arguments(arguments + 1, &job.options, &status))
        status = run(&job);
    close_parser(&job.parser);
    release_memory();
    return status;
}
