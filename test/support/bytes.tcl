# Reading, writing and spoiling files byte by byte.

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

proc flip_bits {bytes offset {mask 1}} {
    binary scan $bytes @${offset}cu byte
    string replace $bytes $offset $offset [binary format c [expr {$byte ^ $mask}]]
}
