/* Calling a description's callbacks. One that was given with CAIRN_WITH_USER is kept under the type of one
 * that was not, and takes the context's `user` last, so every call goes through here. */
#ifndef CRN_TYPES_CALLBACKS_H
#define CRN_TYPES_CALLBACKS_H

#include "reflect/types/class.h"

#define CRN_WITH_USER(result, function, ...) ((result(*)(__VA_ARGS__, void *))(cairn_i_function)(function))

static inline void crn_call_init(const crn_class *type, void *object) {
    if (type->takes_user.init)
        CRN_WITH_USER(void, type->options.init, void *)(object, type->user);
    else
        type->options.init(object);
}

static inline bool crn_call_construct(const crn_class *type, void *object) {
    if (type->takes_user.construct)
        return CRN_WITH_USER(bool, type->options.construct, void *)(object, type->user);
    return type->options.construct(object);
}

static inline void crn_call_destruct(const crn_class *type, void *object) {
    if (type->takes_user.destruct)
        CRN_WITH_USER(void, type->options.destruct, void *)(object, type->user);
    else
        type->options.destruct(object);
}

static inline cairn_type crn_call_real_type(const crn_class *type, const void *object) {
    if (type->takes_user.real_type)
        return CRN_WITH_USER(cairn_type, type->real_type, const void *)(object, type->user);
    return type->real_type(object);
}

static inline bool crn_call_vacant(const crn_class *type, const void *object) {
    if (type->takes_user.vacant)
        return CRN_WITH_USER(bool, type->options.vacant, const void *)(object, type->user);
    return type->options.vacant(object);
}

static inline const void *crn_call_baseline(const crn_class *type, const void *object) {
    if (type->takes_user.baseline)
        return CRN_WITH_USER(const void *, type->options.baseline, const void *)(object, type->user);
    return type->options.baseline(object);
}

static inline bool crn_call_validate(const crn_class *type, const void *object, cairn_error *error) {
    if (type->takes_user.validate)
        return CRN_WITH_USER(bool, type->options.validate, const void *, cairn_error *)(object, error,
                                                                                        type->user);
    return type->options.validate(object, error);
}

static inline bool crn_call_when(const crn_member *member, const cairn_scope *scope) {
    if (member->when_takes_user)
        return CRN_WITH_USER(bool, member->options.when, const cairn_scope *)(scope, member->owner->user);
    return member->options.when(scope);
}

static inline size_t crn_call_computed(const cairn_extent *extent, const cairn_scope *scope) {
    if (extent->takes_user)
        return CRN_WITH_USER(size_t, extent->computed, const cairn_scope *)(scope, extent->user);
    return extent->computed(scope);
}

static inline bool crn_call_migrate(const crn_migration_step *step, cairn_migration *migration,
                                    cairn_error *error) {
    if (step->takes_user)
        return CRN_WITH_USER(bool, step->migrate, cairn_migration *, cairn_error *)(migration, error,
                                                                                    step->user);
    return step->migrate(migration, error);
}

static inline bool crn_call_generate(const crn_generator *generator, const void *object, cairn_error *error) {
    if (generator->takes_user.generate)
        return CRN_WITH_USER(bool, generator->generate, const void *, cairn_error *)(object, error,
                                                                                     generator->user);
    return generator->generate(object, error);
}

static inline void crn_call_undo(const crn_generator *generator) {
    if (generator->takes_user.undo)
        ((void (*)(void *))generator->undo)(generator->user);
    else
        generator->undo();
}

#endif
