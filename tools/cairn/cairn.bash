# Completion for cairn. Source it, or install it as share/bash-completion/completions/cairn.

_cairn() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices=
    # Bash splits --to=text at the equals sign.
    if [[ $word == = ]]; then
        word=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    if ((COMP_CWORD == 1)); then
        choices='info check cat convert get set diff merge git-setup compat salvage graph image --help --version'
    elif [[ $previous == --to ]]; then
        choices='text binary json'
    elif [[ $previous == --chunks ]]; then
        choices='raw rows'
    elif [[ $previous == --prefer ]]; then
        choices='ours theirs'
    elif [[ $word == -* ]]; then
        choices='--help --key-file'
        [[ ${COMP_WORDS[1]} == salvage ]] || choices+=' --types'
        [[ ${COMP_WORDS[1]} == salvage || ${COMP_WORDS[1]} == git-setup ]] || choices+=' --package'
        case ${COMP_WORDS[1]} in
        check) choices+=' --strict' ;;
        convert) choices+=' --to --chunks --compress --encrypt --plain' ;;
        diff) choices+=' --by-place --first' ;;
        cat) choices+=' --git' ;;
        merge) choices+=' --output --prefer --plain --git' ;;
        git-setup) choices+=' --pattern' ;;
        graph) choices+=' --output' ;;
        image) choices+=' --output --scale' ;;
        esac
    fi
    # With no choices, bash completes a file's name.
    # shellcheck disable=SC2207
    COMPREPLY=($(compgen -W "$choices" -- "$word"))
}

complete -o default -F _cairn cairn
