# Replays lines of "KIND ADDRESS SIZE [VALUE]" on a model of memory. Prints how
# many loaded bytes it could confirm, and fails at the first that is wrong.

function number(hex,    sum, i) {
	for (i = 3; i <= length(hex); i++)
		sum = sum * 16 + index("123456789abcdef", substr(hex, i, 1))
	return sum
}

{
	start = number($2)
	digits = substr($4, 3)
	while (NF == 4 && length(digits) < 2 * $3)
		digits = "0" digits
	for (i = 0; i < $3; i++) {
		at = sprintf("%.0f", start + i)
		byte = substr(digits, 2 * ($3 - i) - 1, 2)
		if ($1 == "store") {
			memory[at] = byte
		} else if (byte != "" && memory[at] != "") {
			if (byte "" != memory[at] "") {
				print "event " NR " is wrong: " $0 >"/dev/stderr"
				exit 1
			}
			confirmed++
		}
	}
}

END { print confirmed + 0 }
