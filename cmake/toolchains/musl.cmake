set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
# The programs run here, but must not be given this machine's libraries, which were built for glibc.
set(CMAKE_CROSSCOMPILING_EMULATOR env)
set(triple x86_64-linux-musl)
include("${CMAKE_CURRENT_LIST_DIR}/cross.cmake")
