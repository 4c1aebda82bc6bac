/* What a migration's moves and removals do to the paths that lead into its struct. */
#include "base/error.h"
#include "package/evolve/migration.h"

/* `shape` is what the steps start from, and becomes what they lead to. */
static bool steps_agree(const crn_schema *schema, const crn_shape **shape, const crn_step *a,
                        const crn_step *b) {
    const crn_shape *from = *shape;
    if (from->kind != CRN_STRUCT) {
        *shape = from->element;
        return from->element && a->x == b->x && a->y == b->y && crn_span_equal(a->name, b->name);
    }
    const crn_type *type = &schema->types[from->detail];
    const uint32_t field = crn_migration_field(type, NULL, a->name);
    *shape = field == CRN_NONE ? NULL : type->fields[field].shape;
    return field != CRN_NONE && field == crn_migration_field(type, NULL, b->name);
}

/* Whether the part of a trail that is inside the struct starts with the first `count` steps of a route. */
static bool starts_with_route(const cairn_migration *migration, const crn_trail *trail, crn_route route,
                              size_t count) {
    const size_t depth = migration->trails.depth;
    const crn_shape *shape = &migration->shape;
    bool agrees =
        trail->fate != CRN_TRAIL_IS_LOST && !trail->is_in_transit && trail->count >= depth + route.count;
    for (size_t i = 0; agrees && i < count; i++)
        agrees = steps_agree(&migration->job->schema, &shape, &trail->steps[depth + i], &route.steps[i]);
    return agrees;
}

void crn_lift_trails(cairn_migration *migration, crn_route from) {
    for (size_t i = 0; i < migration->trails.count; i++) {
        crn_trail *trail = &migration->trails.first[i];
        trail->is_in_transit = starts_with_route(migration, trail, from, from.count);
    }
}

static bool reroute_trail(crn_arena *arena, crn_trail *trail, size_t depth, size_t replaced, crn_route to) {
    const size_t rest = trail->count - depth - replaced;
    crn_step *steps = CRN_NEW(arena, crn_step, depth + to.count + rest);
    if (!steps)
        return false;
    memcpy(steps, trail->steps, depth * sizeof *steps);
    memcpy(steps + depth + to.count, trail->steps + depth + replaced, rest * sizeof *steps);
    for (size_t i = 0; i < to.count; i++) {
        crn_step *step = &steps[depth + i];
        *step = to.steps[i];
        if (step->name.data && !(step->name.data = (const uint8_t *)crn_arena_text(arena, step->name)))
            return false;
    }
    trail->steps = steps;
    trail->count = depth + to.count + rest;
    trail->fate = CRN_TRAIL_HAS_MOVED;
    return true;
}

void crn_set_down_trails(cairn_migration *migration, size_t replaced, crn_route to) {
    for (size_t i = 0; i < migration->trails.count; i++) {
        crn_trail *trail = &migration->trails.first[i];
        if (trail->is_in_transit &&
            !reroute_trail(migration->job->trail_arena, trail, migration->trails.depth, replaced, to))
            (void)crn_fail_memory(migration->job->error);
        trail->is_in_transit = false;
    }
}

void crn_close_up_trails(cairn_migration *migration, crn_route removed) {
    const size_t last = removed.count - 1;
    for (size_t i = 0; i < migration->trails.count; i++) {
        crn_trail *trail = &migration->trails.first[i];
        if (!starts_with_route(migration, trail, removed, last))
            continue;
        crn_step *step = &trail->steps[migration->trails.depth + last];
        if (step->x < removed.steps[last].x)
            continue;
        trail->fate = step->x == removed.steps[last].x ? CRN_TRAIL_IS_LOST : CRN_TRAIL_HAS_MOVED;
        step->x--;
    }
}
