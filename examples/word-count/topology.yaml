# Counts the words of a text, and prints each word with its count once the text has ended.
name: word-count
topology:
  - spout:
      name: lines
      type: file
      options: {path: "${input:-ecclesiastes.txt}"}
  - bolt:
      name: words
      type: split
      parallelism_hint: 2
      groupings: [shuffle_grouping: lines]
  - bolt:
      name: counts
      type: count
      options: {at_end: true}
      parallelism_hint: 2
      groupings:
        - fields_grouping: {component: words, fields: [word]}
  - bolt:
      name: out
      type: print
      groupings: [global_grouping: counts]
