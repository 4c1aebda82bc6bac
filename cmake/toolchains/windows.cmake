set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
# With random addresses, Debian's Wine now and then fails to start: "failed to map the shared user data".
set(CMAKE_CROSSCOMPILING_EMULATOR setarch -R wine)
set(triple x86_64-w64-mingw32)
include("${CMAKE_CURRENT_LIST_DIR}/cross.cmake")
