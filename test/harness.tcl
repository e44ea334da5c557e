# The test harness: named cases over SQLite's stock Tcl binding.
#
# A test file sources this one, runs its cases and calls `finish`. It starts in an empty temporary
# directory with the connection `db` open on test.db and hbloom loaded. Query results are flat
# lists in which NULL reads as NULL.

package require Tcl 8.6
package require sqlite3

namespace eval harness {
    variable passed 0
    variable failed 0
    variable skipped 0
    variable suite [file rootname [file tail $::argv0]]
    variable connections [dict create]
}

proc env_or {name default} {
    if {[info exists ::env($name)] && $::env($name) ne ""} {
        return $::env($name)
    }
    return $default
}

set test_dir [file dirname [file normalize [info script]]]
set source_dir [file dirname $test_dir]
set build_dir [file normalize [env_or HBLOOM_BUILD .]]
set extension [file join $build_dir hbloom.so]

# Connections

proc load_extension {connection path} {
    $connection enable_load_extension 1
    $connection eval {SELECT load_extension($path)}
    return
}

# The check-only module built from test/support/NAME.c.
proc support_path {name} {
    file join $::build_dir test support .libs $name.so
}

proc load_support {connection name} {
    load_extension $connection [support_path $name]
}

# Opens the connection `name` with hbloom loaded. Further arguments go to the sqlite3 command.
proc connect {name {path test.db} args} {
    disconnect $name
    sqlite3 ::$name $path {*}$args
    dict set harness::connections $name [list $path {*}$args]
    $name nullvalue NULL
    load_extension $name $::extension
}

proc disconnect {name} {
    dict unset harness::connections $name
    if {[info commands ::$name] ne ""} {
        ::$name close
    }
}

proc disconnect_all {} {
    foreach name [dict keys $harness::connections] {
        disconnect $name
    }
}

proc reopen {{name db}} {
    connect $name {*}[dict get $harness::connections $name]
}

# Closes every connection, empties the working directory and opens `db` on a new database.
proc reset {{path test.db}} {
    disconnect_all
    file delete -force {*}[glob -nocomplain -directory $::work_dir *]
    connect db $path
    # What a power cut leaves is not under test unless a suite asks for it, and syncs are slow.
    db eval {PRAGMA synchronous = OFF}
}

# Stops the clock of every connection in this process at `ms` since 1970.
proc set_clock {ms} {
    if {[info commands ::harness::clock_db] eq ""} {
        sqlite3 ::harness::clock_db :memory:
        load_support ::harness::clock_db clock
    }
    ::harness::clock_db eval {SELECT set_clock(CAST($ms AS INTEGER))}
    return
}

# Cases

proc pass {} {
    incr harness::passed
    return 1
}

proc fail {name details} {
    incr harness::failed
    puts "FAIL $harness::suite: $name\n  [string map [list \n "\n  "] $details]"
    return 0
}

proc skip {name reason} {
    incr harness::skipped
    puts "SKIP $harness::suite: $name: $reason"
}

# Says where the file has got to. The runner shows the last such line if the process dies.
proc progress {position} {
    puts "AT $position"
}

# Skips the rest of the file.
proc skip_file {reason} {
    skip "whole file" $reason
    finish
}

proc harness::same {actual expected} {
    expr {
        $actual eq $expected
        || ([string is list $actual] && [string is list $expected]
            && [list {*}$actual] eq [list {*}$expected])
    }
}

proc harness::matches {actual pattern} {
    string match $pattern $actual
}

# Runs `script` in the caller of the case. Each case returns whether it passed.
proc harness::check {name script compare expected} {
    if {[catch {uplevel 2 $script} actual] == 1} {
        return [fail $name "error: $::errorInfo"]
    }
    if {[$compare $actual $expected]} {
        return [pass]
    }
    fail $name "expected: [string trim $expected]\n     got: $actual"
}

# The script's result equals `expected`, apart from the spacing between list elements.
proc test {name script expected} {
    harness::check $name $script same $expected
}

# The script's result matches the glob `pattern`.
proc test_match {name script pattern} {
    harness::check $name $script matches $pattern
}

proc test_sql {name sql expected {connection db}} {
    harness::check $name [list $connection eval $sql] same $expected
}

# The expression holds. A failure shows the values of the variables in it.
proc test_true {name condition} {
    if {[catch {uplevel 1 [list expr $condition]} holds] == 1} {
        return [fail $name "error: $::errorInfo"]
    }
    if {$holds} {
        return [pass]
    }
    fail $name "not true: $condition\n    that is: [uplevel 1 [list subst -nocommands $condition]]"
}

# The script raises an error whose message matches the glob `pattern`.
proc test_throws {name script pattern} {
    if {[catch {uplevel 1 $script} message] != 1} {
        return [fail $name "expected an error: $pattern\n     got a result: $message"]
    }
    if {[string match $pattern $message]} {
        return [pass]
    }
    fail $name "expected error: $pattern\n     got error: $message"
}

proc test_error {name sql pattern {connection db}} {
    uplevel 1 [list test_throws $name [list $connection eval $sql] $pattern]
}

proc finish {} {
    disconnect_all
    if {[info commands ::harness::clock_db] ne ""} {
        ::harness::clock_db close
    }
    cd $::test_dir
    file delete -force $::work_dir
    puts "$harness::passed passed, $harness::failed failed, $harness::skipped skipped"
    exit [expr {$harness::failed > 0}]
}

# Shorthands for hbloom

proc command {table name {connection db}} {
    $connection eval "INSERT INTO ${table}($table) VALUES (\$name)"
}

proc alter {table options {connection db}} {
    $connection eval "INSERT INTO ${table}($table, value) VALUES ('alter', \$options)"
}

proc stat {table name {connection db}} {
    lindex [$connection eval {SELECT value FROM hbloom_stats($table) WHERE name = $name}] 0
}

proc sqlite_at_least {version} {
    expr {[package vcompare [sqlite3 -version] $version] >= 0}
}

chan configure stdout -buffering line -encoding utf-8
set work_dir [exec mktemp -d -t hbloom-$harness::suite.XXXXXX]
cd $work_dir
reset
