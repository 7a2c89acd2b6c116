# Where each data set comes from, and what it must look like. config/README.md explains the keys.
# The positive classes are inferred: the paper does not name them.
# With `experiments: []`, a set enters only the experiments that list it.
sources:
  adult:
    openml_id: 1430
    target: class
    target_from_openml: true
    positive: minority
    features: 123
    rows: 48842
    experiments: []
  banana:
    openml_id: 1460
    target: Class
    target_from_openml: true
    positive: minority
    features: 2
    rows: 5300
    experiments: []
  cod-rna:
    openml_id: 351
    target: "Y"
    target_from_openml: true
    positive: minority
    features: 8
    rows: 488565
    experiments: []
  higgs:
    openml_id: 23512
    target: class
    target_from_openml: true
    positive: 1
    features: 28
    rows: 98050
    experiments: []
  ijcnn1:
    openml_id: 1575
    target: class
    target_from_openml: true
    positive: minority
    features: 22
    rows: 191681
    experiments: []
  magic:
    openml_id: 1120
    target: "class:"
    target_from_openml: true
    positive: h
    ignore: [ID]  # the rows are sorted by class, so it gives the label away
    features: 10
    rows: 19020
    experiments: []
  phishing:
    openml_id: 4534
    target: Result
    target_from_openml: true
    positive: minority
    features: 68
    rows: 11055
    experiments: []
  phoneme:
    openml_id: 1489
    target: Class
    target_from_openml: true
    positive: 1
    features: 5
    rows: 5404
    experiments: []
  spambase:
    openml_id: 44
    target: class
    target_from_openml: true
    positive: 1
    features: 57
    rows: 4601
    experiments: []
  susy:
    susy_rows: 100000  # the first rows of five million
    target: "0"
    header: false
    positive: 1
    features: 18
    rows: 100000
    experiments: []
  w8a:
    openml_id: 1588
    target: class
    target_from_openml: true
    positive: minority
    features: 300
    rows: 64700
    experiments: []
  waveform:
    openml_id: 60
    target: class
    target_from_openml: true
    positive: 0
    first_features: 21  # the other 19 are noise
    features: 21
    rows: 5000
    experiments: []

  # With no `positive`, a set keeps all its classes.
  optdigits:
    openml_id: 28
    target: class
    target_from_openml: true
    features: 64
    rows: 5620
    experiments: []
  pendigits:
    openml_id: 32
    target: class
    target_from_openml: true
    features: 16
    rows: 10992
    experiments: []
  segment:
    openml_id: 36
    target: class
    target_from_openml: true
    features: 19
    rows: 2310
    experiments: []
  splice:
    openml_id: 46
    target: Class
    target_from_openml: true
    ignore: [Instance_name]
    features: 287
    rows: 3190
    experiments: []
  letter:
    openml_id: 6
    target: class
    target_from_openml: true
    features: 16
    rows: 20000
    experiments: []
  page-blocks:
    openml_id: 30
    target: class
    target_from_openml: true
    features: 10
    rows: 5473
    experiments: []
  vehicle:
    openml_id: 54
    target: Class
    target_from_openml: true
    features: 18
    rows: 846
    experiments: []
  credit-g:
    openml_id: 31
    target: class
    target_from_openml: true
    features: 63
    rows: 1000
    experiments: []
  sick:
    openml_id: 38
    target: Class
    target_from_openml: true
    features: 52
    rows: 3772
    experiments: []

  # The demo's data sets.
  breast-cancer:
    bundled: breast_cancer
    positive: 1  # benign
    features: 30
    experiments: []
  digits:
    bundled: digits
    positive: [0, 2, 4, 6, 8]
    features: 64
    experiments: []
  generated-waveform:
    bundled: waveform
    positive: 0
    features: 21
    experiments: []
