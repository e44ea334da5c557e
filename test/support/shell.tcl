# Drives the real sqlite3 shell, the first on the PATH.

proc write_file {path text} {
    set channel [open $path wb]
    puts -nonewline $channel [encoding convertto utf-8 $text]
    close $channel
}

# What the shell prints, messages included, when it runs `script` on `database` with hbloom loaded.
proc shell {script {database shell.db}} {
    write_file shell.sql ".load '$::extension'\nPRAGMA synchronous = OFF;\n$script\n"
    set pipe [open [list | sqlite3 -batch -init /dev/null $database < shell.sql 2>@1]]
    chan configure $pipe -encoding utf-8
    set output [read -nonewline $pipe]
    # The shell exits with 1 after any error, which the output shows.
    if {[catch {close $pipe} message] && [lreplace $::errorCode 1 1] ne {CHILDSTATUS 1}} {
        error "$message\n$output"
    }
    return $output
}
