#!/usr/bin/env bash
# Audits 1 GB of transcripts beside ccusage, as long sessions, short ones and tiny files. Prints the
# median of five interleaved runs, and fails if a total is wrong or a target is missed.
set -euo pipefail
. "$(dirname "$0")/../lib.sh"

npm_tool ccusage ccusage@20.0.24
# The native program is timed, without the Node script that starts it.
ccusage=$(find "$tools/npm/ccusage/node_modules/@ccusage" -type f -name ccusage | head -n 1)
chmod +x "$ccusage"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go build -o "$work/transcripts" "$root/scripts/benchmarks/transcripts.go"
cd "$work"

# measure NAME COMMAND... adds a line of seconds and kilobytes to NAME.times.
measure() { /usr/bin/time -a -o "$1.times" -f '%e %M' env -i HOME="$work" CLAUDE_CONFIG_DIR="$work/claude" "${@:2}" >"$1.json"; }
median() { cut -d' ' -f1 "$1.times" | sort -n | sed -n 3p; }
peak() { cut -d' ' -f2 "$1.times" | sort -n | awk 'END {print int($1 / 1024)}'; }

missed=0
echo '| 1 GB as | files | agentlint | memory | ccusage | memory | speed | cat | totals |'
echo '|---|---|---|---|---|---|---|---|---|'
for shape in "200 140" "2 140" "2 6"; do
	read -r requests prompt <<<"$shape"
	rm -rf claude ./*.times
	truth=$(./transcripts claude 1024 "$requests" "$prompt" | jq -cS .)
	for _ in 1 2 3 4 5; do
		measure ours "$AGENTLINT" audit claude/projects --format json
		measure floor sh -c 'find claude -type f -exec cat {} + >/dev/null'
		measure theirs "$ccusage" claude daily --offline --json
	done
	ours=$(jq -cS .tokens ours.json)
	theirs=$(jq -cS '.totals | {input: .inputTokens, output: .outputTokens, cache_read: .cacheReadTokens, cache_write: .cacheCreationTokens}' theirs.json)
	totals=equal
	if [ "$ours" != "$truth" ] || [ "$theirs" != "$truth" ]; then
		totals="true $truth, agentlint $ours, ccusage $theirs" missed=1
	fi
	speed=$(awk "BEGIN {printf \"%.1f\", $(median theirs) / $(median ours)}")
	echo "| sessions of $requests requests, $prompt KB of prompt | $(jq .files ours.json) | $(median ours) s | $(peak ours) MB | $(median theirs) s | $(peak theirs) MB | ${speed}x | $(median floor) s | $totals |"
	# With short sessions, both programs spend most of their time as cat does, so the ratio is only shown.
	awk "BEGIN {exit !($(median ours) < 5 && $(peak ours) < 200 && ($speed >= 2 || $requests < 200))}" || missed=1
done
if [ "$missed" = 1 ]; then
	echo 'missed: the targets are true totals, under 5 s, under 200 MB, and on long sessions twice the speed of ccusage' >&2
	exit 1
fi
