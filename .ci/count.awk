# Prints "N passed, N failed, N skipped" for ctest's log and the checks' summary.
# ctest counts whole programs, so Catch2's and pytest's cases are counted from their last lines.

function count(verdict, number) {
  total[verdict] += number
  in_program[verdict] += number
}

FILENAME ~ /summary$/ {
  if (/^(passed|skipped|FAILED) /) count(tolower($1), 1)
  next
}

/^[0-9]+\/[0-9]+ Testing: / { split("", in_program) }

/^All tests passed \(/ { count("passed", $(NF - 2)) }

/^test cases: / || /^[0-9]+ (passed|failed|skipped|error).* in [0-9.]+s/ {
  for (i = 2; i <= NF; ++i) {
    if (match($i, /^(passed|failed|skipped)/)) count(substr($i, 1, RLENGTH), $(i - 1))
  }
}

# A program without cases counts once, and so does one that fails outside its cases.
/^Test Passed/ && in_program["passed"] + in_program["skipped"] == 0 { count("passed", 1) }
/^Test Fail/ && !in_program["failed"] { count("failed", 1) }

END { printf "%d passed, %d failed, %d skipped\n", total["passed"], total["failed"], total["skipped"] }
