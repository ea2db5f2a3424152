# shellcheck shell=sh
# Sent ahead of rollback.sh, which uses it.

# Prints the configuration in the file $3, without the change that lies between the files $1 and $2. With a
# fourth file, the top-level blocks that the change touched are printed as that file has them.
# A line is known by its text and by the lines that it stands under. The status is 3 if none would differ.
without_change() {
  awk '
    # These headings set nothing themselves, so they go with the lines under them.
    function is_only_a_heading(path) {
      return text[path] ~ /^(interface|vrf| +address-family) /
    }
    function is_wanted(path,    i) {
      if (is_only_a_heading(path)) {
        for (i = 1; i <= children[path]; i++) if (is_wanted(child[path, i])) return 1
        return 0
      }
      if (file == 4) return (((top[path] in touched) ? 4 : 3), path) in held
      if ((1, path) in held) return ((3, path) in held) || !((2, path) in held)
      return ((3, path) in held) && !((2, path) in held)
    }
    function print_under(parent,    i, path) {
      for (i = 1; i <= children[parent]; i++) {
        path = child[parent, i]
        if (!is_wanted(path)) continue
        print text[path]
        print_under(path)
        if (path in closing) print closing[path]
      }
    }
    FNR == 1 { file++; depth = 0 }
    /^ *(!.*)?$/ || /^end$/ { next }
    {
      match($0, /^ */)
      indent = $1 == "exit-vrf" ? 0 : RLENGTH
      while (depth > 0 && indents[depth] > indent) depth--
      previous = depth > 0 && indents[depth] == indent ? paths[depth--] : ""
      if (NF == 1 && $1 ~ /^exit(-|$)/) { closing[previous] = $0; next }
      parent = depth > 0 ? paths[depth] : ""
      path = parent "\n" $0
      if (!(path in text)) { text[path] = $0; child[parent, ++children[parent]] = path }
      held[file, path] = 1
      paths[++depth] = path
      top[path] = paths[1]
      indents[depth] = indent
    }
    END {
      for (path in text) if (((1, path) in held) != ((2, path) in held)) touched[top[path]] = 1
      for (path in text) if (!is_only_a_heading(path) && is_wanted(path) != ((3, path) in held)) differs = 1
      print_under("")
      print "end"
      exit differs ? 0 : 3
    }
  ' "$@"
}
