add_executable(rollback duel.c main.c network.c peer.c)
cairn_strict(rollback)
target_link_libraries(rollback PRIVATE cairn::cairn)
