# shellcheck shell=bash
# Bash completion for nefsim. It reads the commands and options from --help, and needs no other package.

# _nefsim_help PROGRAM [COMMAND]: prints "SECTION NAME VALUE DESCRIPTION" for each name. VALUE is - if there is none.
# Older versions of CLI11 write "Options:" and "-o,--output FILE"; newer ones "OPTIONS:" and "-o,     --output FILE".
_nefsim_help() {
    local line section='' entry='^ {2,10}((-.), *)?([^ ]+)( ([A-Z][^ a-z]*(\.[a-z]+)?))?( .*)?$' name
    while IFS= read -r line; do
        if [[ $line =~ ^([A-Za-z]+):$ ]]; then
            section=${BASH_REMATCH[1],,}
        elif [[ $line =~ $entry ]]; then
            for name in "${BASH_REMATCH[2]}" "${BASH_REMATCH[3]}"; do
                [[ -z $name ]] || echo "$section $name ${BASH_REMATCH[5]:--} ${BASH_REMATCH[7]}"
            done
        fi
    done < <("$@" --help 2>/dev/null)
}

# _nefsim_values WORD VALUE [DESCRIPTION]: completes WORD as what the help calls VALUE.
_nefsim_values() {
    local files=()
    case $2 in
        MODEL) files=(-f -o plusdirs -X '!*.json') ;;
        RESULT* | SHARD*) files=(-f -o plusdirs -X '!*.h5') ;;
        CSV) files=(-f -o plusdirs -X '!*.csv') ;;
        FILE*) files=(-f) ;;
        DIR) files=(-d) ;;
        P | D) mapfile -t COMPREPLY < <(compgen -W "$(grep -owE 'float[0-9]+|cpu|gpu|all' <<<"$3")" -- "$1") ;;
        KIND) mapfile -t COMPREPLY < <(compgen -W "$(grep -owE 'ci|sd|range' <<<"$3")" -- "$1") ;;
    esac
    if ((${#files[@]})); then
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen "${files[@]}" -- "$1")
    fi
}

_nefsim() {
    local program=("${1/#\~\//$HOME/}") word=$2 previous=$3 is_joined=false
    local section name value description commands=() options=() positional=''
    COMPREPLY=()
    ((COMP_CWORD == 1)) || program+=("${COMP_WORDS[1]}")
    # Bash makes three words of --precision=float64.
    if [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD - 2]} is_joined=true; fi
    if [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then is_joined=true; fi

    while read -r section name value description; do
        case $section in
            subcommands) commands+=("$name") ;;
            positionals) positional=$name ;;
            options)
                if [[ $name == "$previous" && $value != - ]]; then
                    _nefsim_values "$word" "$value" "$description"
                    return
                fi
                if [[ $name == --* ]]; then options+=("$name"); fi
                ;;
        esac
    done < <(_nefsim_help "${program[@]}")

    if $is_joined; then
        return
    elif [[ $word != -* && -n $positional ]]; then
        _nefsim_values "$word" "$positional"
    elif [[ $word != -* ]] && ((COMP_CWORD == 1)); then
        mapfile -t COMPREPLY < <(compgen -W "${commands[*]}" -- "$word")
    else
        mapfile -t COMPREPLY < <(compgen -W "${options[*]}" -- "$word")
    fi
}

complete -F _nefsim nefsim
