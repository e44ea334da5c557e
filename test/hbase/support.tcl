# Shared by the suites that read and write HBase's files.

source [file join $test_dir support bytes.tcl]

set fixtures [file join $test_dir hbase fixtures]

# One cell as the harness's Java writes it.
set cell_line {hex(row) || '|' || hex(family) || '|' || hex(qualifier) || '|' || ts
    || '|' || hex(value)}

proc fixture_lines {name} {
    split [string trim [read_bytes [file join $::fixtures $name]]] \n
}

# The values of the given names in hfile_info of one file.
proc hfile_info {path args} {
    set info [db eval {SELECT name, value FROM hfile_info($path)}]
    lmap name $args {dict get $info $name}
}
