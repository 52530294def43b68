format: jb-book
root: book/index
parts:
  - caption: The short path
    numbered: 1
    chapters:
      - file: book/focal-loss
      - file: book/cost-matrices
      - file: book/regularisation
      - file: book/observers
  - caption: The test on real eyes
    numbered: 1
    chapters:
      - file: book/retinopathy
  - caption: When a loss wins
    numbered: 1
    chapters:
      - file: book/rare-class
      - file: book/cost-in-the-loss
      - file: book/detection
  - caption: What a model predicts
    numbered: 1
    chapters:
      - file: book/probabilities
      - file: book/ordinal
      - file: book/playground
  - caption: Your own data
    numbered: 1
    chapters:
      - file: book/which-loss
      - file: book/your-predictions
      - file: book/guide
  - caption: Reference
    chapters:
      - file: book/reference/glossary
      - file: book/reference/running
      - file: book/reference/recipes
      - file: book/reference/conventions
      - file: book/reference/policy
      - file: book/reference/compare
      - file: book/reference/files
      - file: book/reference/widgets
      - file: book/reference/atlas
      - file: book/reference/numerics
      - file: book/reference/speed
      - file: book/reference/differences
      - file: book/reference/api
      - file: book/reference/references
