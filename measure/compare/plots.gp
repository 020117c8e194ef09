# SPDX-License-Identifier: GPL-2.0
# Run in the directory that holds stock.txt and patched.txt.
set terminal svg noenhanced size 440,330 font "sans,12" background "white"
set datafile separator tab
set border 3
set tics nomirror
set grid linecolor "#dddddd"
set style line 1 linecolor "#d55e00" linewidth 2 pointtype 2 pointsize 0.4
set style line 2 linecolor "#0072b2" linewidth 2 pointtype 7 pointsize 0.4
points(name, tree) = sprintf("< grep '^%s\t' %s.txt | sort -u -k2,2n -k3,3n", name, tree)

set output "time.svg"
set title "Sample time against CLOCK_MONOTONIC"
set xlabel "seconds at 500 ppm of slew"
set ylabel "distance from the bracket (ms)"
set offsets 0, 0, graph 0.1, graph 0.1
set key left bottom
plot points("time", "stock") using 2:3 with lines linestyle 1 title "unpatched", \
     points("time", "patched") using 2:3 with lines linestyle 2 title "patched"

set output "period.svg"
set title "Page faults sampled at 1 kHz"
set xlabel "faults since the previous sample"
set ylabel "reported period"
unset offsets
set logscale xy
set key right bottom
plot x linecolor "#999999" title "true", \
     points("period", "stock") using 2:3 with points linestyle 1 title "unpatched", \
     points("period", "patched") using 2:3 with points linestyle 2 title "patched"
