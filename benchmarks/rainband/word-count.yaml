# The word count through the built-ins. The counters report once, at the end.
name: word-count
topology:
  - spout:
      name: lines
      type: file
      options: {path: "${input}"}
  - bolt:
      name: words
      type: split
      parallelism_hint: 2
      groupings: [shuffle_grouping: lines]
  - bolt:
      name: counts
      type: count
      options: {every_secs: 3600}
      parallelism_hint: 2
      groupings:
        - fields_grouping: {component: words, fields: [word]}
  - bolt:
      name: out
      type: print
      groupings: [global_grouping: counts]
