cmake_minimum_required(VERSION 3.21)

# Writes the C blocks of the page INPUT to OUTPUT, with a main() that has a context check each type in them,
# and then calls the page's FUNCTION.
file(READ "${INPUT}" rest)
set(code "")
set(line 1)
while(TRUE)
    string(FIND "${rest}" "\n```c\n" start)
    if(start EQUAL -1)
        break()
    endif()
    math(EXPR start "${start} + 6")
    string(SUBSTRING "${rest}" 0 ${start} passed)
    string(SUBSTRING "${rest}" ${start} -1 rest)
    string(REGEX REPLACE "[^\n]" "" newlines "${passed}")
    string(LENGTH "${newlines}" count)
    math(EXPR line "${line} + ${count}")
    string(FIND "${rest}" "\n```" length)
    string(SUBSTRING "${rest}" 0 ${length} block)
    string(APPEND code "#line ${line} \"${INPUT}\"\n${block}\n")
endwhile()

string(REGEX MATCHALL "\nCAIRN_TYPE\\([A-Za-z]+" types "${code}")
string(REGEX REPLACE "\nCAIRN_TYPE(\\([A-Za-z]+);?" "\n        cairn_register(cairn, CAIRN_TYPE_OF\\1), &error) &&"
    checks "${types}")
file(WRITE "${OUTPUT}" "${code}
int main(void) {
    cairn_context *cairn = cairn_context_create(NULL);
    cairn_error error;
    const bool valid =${checks}
        ${FUNCTION}(cairn, &error);
    cairn_context_destroy(cairn);
    return valid ? 0 : (puts(error.message), 1);
}
")
