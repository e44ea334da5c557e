# Shared by the suites that read and write HBase's files.

set fixtures [file join $test_dir hbase fixtures]

# One cell as the harness's Java writes it.
set cell_line {hex(row) || '|' || hex(family) || '|' || hex(qualifier) || '|' || ts
    || '|' || hex(value)}

proc read_bytes {path} {
    set channel [open $path rb]
    set bytes [read $channel]
    close $channel
    return $bytes
}

proc write_bytes {path bytes} {
    file mkdir [file dirname $path]
    set channel [open $path wb]
    puts -nonewline $channel $bytes
    close $channel
}

proc fixture_lines {name} {
    split [string trim [read_bytes [file join $::fixtures $name]]] \n
}

proc flip_bits {bytes offset {mask 1}} {
    binary scan $bytes @${offset}cu byte
    string replace $bytes $offset $offset [binary format c [expr {$byte ^ $mask}]]
}

# The values of the given names in hfile_info of one file.
proc hfile_info {path args} {
    set info [db eval {SELECT name, value FROM hfile_info($path)}]
    lmap name $args {dict get $info $name}
}
