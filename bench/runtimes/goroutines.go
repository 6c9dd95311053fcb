// One goroutine hashes and mixes. What another does meanwhile is shorter, and does not matter.
// It runs its items as truth.py does.
package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

var halved string
var data = make([]byte, 1<<21)
var sink int

func sized(line string, amount int) int {
	if line == halved {
		return amount / 2
	}
	return amount
}

func item() {
	done := make(chan int)
	go func() {
		done <- strings.Count(text[:sized("shorter", len(text))], "ab")
	}()
	sink += int(sha256.Sum256(data[:sized("hash", len(data))])[0])
	sink += len(strings.ToUpper(text[:sized("convert", len(text))]))
	sink += <-done
}

var text = strings.Repeat("ab c", 200000)

func main() {
	lines := append([]string{"-"}, strings.Fields(os.Getenv("TRUTH_SHRINK"))...)
	seconds, _ := strconv.ParseFloat(os.Getenv("TRUTH_SECONDS"), 64)
	for slice, began := 0, time.Now(); time.Since(began).Seconds() < seconds; slice++ {
		halved = lines[slice%len(lines)]
		start, items := time.Now(), 0
		for ; time.Since(start) < 20*time.Millisecond; items++ {
			item()
		}
		fmt.Println(halved, time.Since(start).Seconds()/float64(items))
	}
}
