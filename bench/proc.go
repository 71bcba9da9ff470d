package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// cpuTime is what a process has used, in seconds, exact to the nanosecond.
func cpuTime(pid int) (float64, error) {
	const schedulerClock = 2 // as clock_getcpuclockid has it
	var used unix.Timespec
	err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &used)
	return time.Duration(used.Nano()).Seconds(), err
}

// familyTime adds that of a process's children, living and dead.
func familyTime(pid int) (float64, error) {
	const ticksASecond = 100
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	var user, system float64
	if _, err := fmt.Sscan(strings.Join(strings.Fields(string(stat))[15:17], " "), &user, &system); err != nil {
		return 0, err
	}
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))
	total := (user + system) / ticksASecond
	for _, word := range append(strings.Fields(string(children)), strconv.Itoa(pid)) {
		member, _ := strconv.Atoi(word)
		used, _ := cpuTime(member) // it may have just exited
		total += used
	}
	return total, err
}

// pss is a process's proportional set size, in bytes.
func pss(pid int) (float64, error) {
	kilobytes, err := procNumber(fmt.Sprintf("/proc/%d/smaps_rollup", pid), "Pss")
	return kilobytes * 1024, err
}

// peakPSS samples a process for as long as work takes.
func peakPSS(pid int, work func() error) (peak float64, err error) {
	done := make(chan error)
	go func() { done <- work() }()
	for rest := time.Millisecond; ; rest = min(rest+rest/8, 50*time.Millisecond) {
		now, _ := pss(pid) // the work may be its exit
		peak = max(peak, now)
		select {
		case err := <-done:
			return peak, err
		case <-time.After(rest):
		}
	}
}

func procField(path, name string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value), nil
		}
	}
	return "", fmt.Errorf("%s has no %s", path, name)
}

func procNumber(path, name string) (float64, error) {
	value, err := procField(path, name)
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(strings.TrimSuffix(value, " kB"), 64)
}
