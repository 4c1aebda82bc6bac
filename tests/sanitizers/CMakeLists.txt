if(CMAKE_C_FLAGS MATCHES "-fsanitize=address")
    cairn_criterion_test(canary)
endif()
