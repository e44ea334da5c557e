# Runs the test files named on the command line, or every test/*.test, each in its own process.
#
#   HBLOOM_BUILD    the build directory, which holds hbloom.so (default: the current directory)
#   HBLOOM_JOBS     files run at a time (default 2)
#   HBLOOM_TIMEOUT  seconds after which a file counts as hung (default 900; 0 for never)

package require Tcl 8.6

set test_dir [file dirname [file normalize [info script]]]
set settings [dict merge {HBLOOM_JOBS 2 HBLOOM_TIMEOUT 900} [array get env HBLOOM_*]]
set totals {passed 0 failed 0 skipped 0}
set running 0

# Accepts a path or the bare name of a suite.
proc locate {name} {
    if {[file isfile $name]} {
        return $name
    }
    return [file join $::test_dir [file rootname $name].test]
}

proc summary {counts} {
    set text "[dict get $counts passed] passed, [dict get $counts failed] failed"
    if {[dict get $counts skipped] > 0} {
        append text ", [dict get $counts skipped] skipped"
    }
    return $text
}

proc start {path} {
    set pipe [open [list | timeout --foreground [dict get $::settings HBLOOM_TIMEOUT] \
        [info nameofexecutable] -encoding utf-8 $path 2>@1]]
    chan configure $pipe -blocking 0 -encoding utf-8
    set ::output($pipe) ""
    chan event $pipe readable [list collect $pipe $path [clock milliseconds]]
    incr ::running
}

proc collect {pipe path started} {
    append ::output($pipe) [read $pipe]
    if {![eof $pipe]} {
        return
    }
    chan configure $pipe -blocking 1
    set ending [expr {[catch {close $pipe}] ? [lreplace $::errorCode 1 1] : ""}]
    report [file rootname [file tail $path]] $::output($pipe) $ending \
        [expr {[clock milliseconds] - $started}]
    incr ::running -1
}

# A file that stops before its count, runs no case, or exits badly with no failed case to show
# for it (as after a sanitizer's report) counts as one more failure.
proc report {suite output ending elapsed_ms} {
    set count_line {(?n)^(\d+) passed, (\d+) failed, (\d+) skipped\n}
    set progress_line {(?n)^AT (.*)\n}
    set problem ""
    if {![regexp $count_line $output -> passed failed skipped]} {
        lassign [list 0 [regexp -all {(?n)^FAIL } $output] 0] passed failed skipped
        set position [lindex [regexp -all -inline $progress_line $output] end]
        set problem "stopped early $ending $position"
    } elseif {$passed + $failed + $skipped == 0} {
        set problem "ran no case"
    } elseif {$ending ne "" && $failed == 0} {
        set problem "ended with $ending"
    }
    puts -nonewline [regsub -all $progress_line [regsub $count_line $output ""] ""]
    if {$problem ne ""} {
        puts "FAIL $suite: $problem"
        incr failed
    }
    set counts [dict create passed $passed failed $failed skipped $skipped]
    puts [format "%-16s %6.1f s  %s" $suite [expr {$elapsed_ms / 1000.0}] [summary $counts]]
    dict for {kind count} $counts {
        dict incr ::totals $kind $count
    }
}

chan configure stdout -buffering line -encoding utf-8
set paths [lmap name $argv {locate $name}]
if {[llength $paths] == 0} {
    set paths [lsort [glob -directory $test_dir *.test]]
}
foreach path $paths {
    while {$running >= [dict get $settings HBLOOM_JOBS]} {
        vwait running
    }
    start $path
}
while {$running > 0} {
    vwait running
}
puts [summary $totals]
exit [expr {[dict get $totals failed] > 0}]
