// Each script only asks `quintet complete`, so none needs to be made again after an upgrade. The
// answer is a word and its description on each line, with a tab between, or else the line below.

export const FILES = ':files';

export const SCRIPTS = {
  bash: `_quintet() {
  local word rest current=\${COMP_WORDS[COMP_CWORD]}
  [ "$current" = = ] && current=
  COMPREPLY=()
  while IFS=$'\\t' read -r word rest; do
    [ "$word" = ${FILES} ] || COMPREPLY+=("$word")
  done < <(quintet complete -- "\${COMP_WORDS[@]:1:COMP_CWORD-1}" "$current" 2>/dev/null)
}
complete -o default -F _quintet quintet
`,
  zsh: `#compdef quintet
_quintet() {
  local -a found
  found=(\${(f)"$(quintet complete -- "\${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  if [[ $found[1] == ${FILES} ]]; then
    compset -P '--*='
    _files
  else
    found=("\${(@)found/$'\\t'/:}")
    _describe quintet found
  fi
}
if [[ $funcstack[1] == _quintet ]]; then _quintet; else compdef _quintet quintet; fi
`,
  fish: `function __quintet_complete
    set -l before (commandline -opc)
    set -e before[1]
    set -l current (commandline -ct)
    set -l found (quintet complete -- $before "$current" 2>/dev/null)
    if test "$found[1]" = ${FILES}
        __fish_complete_path "$current"
    else
        string join \\n -- $found
    end
end
complete -c quintet -f -a '(__quintet_complete)'
`,
};
