# Counts words, and sums the counts.
BEGIN {
    srand(1)
    for (i = 0; i < 3000000; i++)
        counts["word" int(rand() * 600000)]++
    for (word in counts)
        total += counts[word]
    print total
}
