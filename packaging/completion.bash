# shellcheck shell=bash
# Completion for texprobe. It reads the commands and options from --help, so it fits any version.

_texprobe() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 command=${COMP_WORDS[1]} help line words=()
    local option_line='^  (-[[:alpha:]])?,? *(--[a-z-]+)? ?([^ ]*)'
    COMPREPLY=()
    if [[ $COMP_CWORD -eq 1 || ($COMP_CWORD -eq 2 && $command == help) ]]; then
        help=$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p')
        mapfile -t COMPREPLY < <(compgen -W "$help --help --version" -- "$current")
        return
    fi
    # Bash splits --arch=sm_90 at the equals sign.
    if [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi

    help=$("$program" "$command" --help 2>/dev/null) || return
    while IFS= read -r line; do
        [[ $line =~ $option_line ]] || continue
        local letter=${BASH_REMATCH[1]} name=${BASH_REMATCH[2]} value=${BASH_REMATCH[3]}
        if [[ $value == *'|'* ]]; then
            for value in ${value//|/ }; do words+=("$letter$value"); done
            continue
        fi
        words+=("$letter" "$name")
        [[ $previous == "$letter" || $previous == "$name" ]] || continue
        case $value in
        '') continue ;;
        DIR) compopt -o filenames && mapfile -t COMPREPLY < <(compgen -d -- "$current") ;;
        sm_NN) mapfile -t COMPREPLY < <(compgen -W "$(nvcc --list-gpu-code 2>/dev/null)" -- "$current") ;;
        NAME) mapfile -t COMPREPLY < <(compgen -W "clang nvcc" -- "$current") ;;
        N | PATTERN) ;;
        *) compopt -o default ;;
        esac
        return
    done <<<"${help##*$'\nOptions:\n'}"

    if [[ $current == -* || ${help%%$'\n'*} == *'[OPTIONS]' ]]; then
        mapfile -t COMPREPLY < <(compgen -W "${words[*]}" -- "$current")
    else
        compopt -o default
    fi
}
complete -F _texprobe texprobe
