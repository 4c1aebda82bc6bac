#include "game.h"

CAIRN_TYPE(Hero)
    CAIRN_PROP(name)
    CAIRN_PROP(gold)
    CAIRN_REF(companion, Hero)
CAIRN_END
