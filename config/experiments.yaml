# config/README.md explains the keys. Names that start with "demo-" belong to `snakemake demo`.
experiments:
  table4: &table4
    layout: table4
    protocol: paper
    datasets: &twelve
      [adult, banana, cod-rna, higgs, ijcnn1, magic, phishing, phoneme, spambase, susy, w8a, waveform]
    methods:
      [su-squared, su-double-hinge, su-double-hinge-as-published, su-logistic,
       kmeans, itml, seraph, 3smic, dimc, imsat, majority]
    settings:
      - &usual {prior: 0.7, n_pairs: 500, n_unlabeled: 500}
    test_rows: {at_prior: 100}
    flip_labels: true
    trials: 20

  figure4: &figure4
    layout: figure4
    protocol: paper
    datasets: [phishing, susy]
    methods: [km1, km2]
    settings:
      - {prior: 0.7, n_pairs: 100, n_unlabeled: 100}
      - {prior: 0.7, n_pairs: 200, n_unlabeled: 200}
      - {prior: 0.7, n_pairs: 400, n_unlabeled: 400}
      - {prior: 0.7, n_pairs: 800, n_unlabeled: 800}
    test_rows: {at_prior: 0}
    trials: 100

  figure5: &figure5
    layout: figure5
    protocol: paper
    datasets: [adult, cod-rna, ijcnn1, magic, phishing, phoneme, spambase, waveform]
    methods: [su-squared]
    su_prior: given
    settings:
      - {prior: [0.1, 0.4, 0.7], n_pairs: 200, n_unlabeled: [200, 400, 800, 1600]}
    test_rows: {at_prior: 100}
    metric: error
    trials: 50

  theory:
    layout: theory
    repeats: 400

  benchmark: &benchmark
    layout: benchmark
    protocol: leak_free
    datasets: *twelve
    methods:
      [pair-likelihood, su-squared, su-double-hinge, su-double-hinge-as-published, su-logistic,
       kmeans, itml, seraph, 3smic, dimc, imsat, cop-kmeans, pck-means, mpck-means,
       constrained-spectral, constrained-mixture, rca, kernel-cca, mcl, nsu, pair-likelihood-linear,
       majority, su-squared-true-prior, su-corrected, su-kernel, labels-random, labels-chosen,
       supervised, supervised-rbf, supervised-boosting, km1, km2]
    settings: [*usual]
    metric: [accuracy, matched_accuracy, balanced_accuracy]
    test_rows: &each_class {least_per_class: 100, most_per_class: 1000}
    trials: 5

  robustness: &robustness
    layout: robustness
    protocol: leak_free
    datasets: [adult, banana, magic, phishing]
    methods: [pair-likelihood, su-squared, su-double-hinge, su-logistic, majority, km2]
    settings:
      - {<<: *usual, prior: [0.5, 0.6, 0.7, 0.8, 0.9]}
      - {<<: *usual, n_pairs: [50, 100, 200, 1000]}
      - {<<: *usual, random_partners: [0.05, 0.1, 0.2]}
      - {<<: *usual, opposite_partners: [0.05, 0.1, 0.2]}
      - {<<: *usual, pairing: pick-a-row}
    test_rows: *each_class
    trials: 3

  hard-cases: &hard-cases
    layout: by-setting
    protocol: leak_free
    datasets: *twelve
    methods: [pair-likelihood]
    settings:
      - {<<: *usual, prior: [0.5, 0.7, 0.8, 0.9]}
      - {<<: *usual, random_partners: 0.1}
      - {<<: *usual, opposite_partners: 0.1}
      - {<<: *usual, pairing: pick-a-row}
      - {<<: *usual, larger_share: [0.2, 0.5]}
    test_rows: *each_class
    trials: 3

  answers: &answers
    layout: answers
    datasets:
      [adult, banana, cod-rna, higgs, ijcnn1, magic, phishing, phoneme, spambase, susy, w8a, waveform,
       credit-g, sick]
    methods:
      [pair-likelihood, sd, du, sdu, cips, mcl, spherepair, kernel-cca, constrained-mixture,
       pck-means, majority, labels-random, labels-chosen, sconf]
    settings:
      - {n_items: 1500, n_answers: [50, 200, 500]}
      - {n_items: 1500, n_answers: 500, wrong_answers: [0.1, 0.3]}
    test_rows: &other_rows {at_prior: 2000}
    metric: &label_metrics [accuracy, balanced_accuracy, adjusted_rand]
    trials: 3

  many-classes: &many-classes
    layout: many-classes
    datasets: [optdigits, pendigits, segment, splice, waveform, letter, page-blocks, vehicle]
    all_classes: true
    methods:
      [pair-likelihood, kernel-cca, rca, constrained-mixture, mcl, spherepair, kmeans, pck-means,
       mpck-means, majority, labels-random, labels-chosen, supervised-rbf]
    settings:
      - {n_items: 1500, n_pairs: 500}
      - {n_items: 1500, n_answers: 1000}
    test_rows: *other_rows
    metric: *label_metrics
    trials: 3

  questions: &questions
    layout: questions
    datasets: [optdigits, pendigits, segment, splice, waveform]
    all_classes: true
    methods:
      [chosen-questions, random-questions, margin-sampling, explore-consolidate, npu, cobras,
       labels-random, labels-chosen]
    settings:
      - {n_items: 1500, n_questions: [100, 200, 300], wrong_answers: [0.0, 0.05]}
    per_method:
      npu: {trials: 2}  # the slowest, and far behind
    test_rows: *other_rows
    metric: *label_metrics
    trials: 3

  cc18: &cc18
    layout: cc18
    datasets:
      [kr-vs-kp, balance-scale, breast-w, mfeat-karhunen, mfeat-morphological, mfeat-zernike, cmc,
       diabetes, tic-tac-toe, satimage, vowel, analcatdata_authorship, analcatdata_dmft, pc4, pc3,
       kc2, kc1, pc1, bank-marketing, banknote-authentication, blood-transfusion-service-center,
       first-order-theorem-proving, ilpd, ozone-level-8hr, semeion, wdbc, dresses-sales, texture,
       wilt, climate-model-simulation-crashes, jungle_chess_2pcs_raw_endgame_complete]
    closed: true
    all_classes: true
    methods:  # the peers are those that did best in benchmark, answers, many-classes and questions
      [pair-likelihood, chosen-questions, pair-likelihood-given-classes, mcl, spherepair,
       kernel-cca, constrained-mixture, margin-sampling, majority, labels-random, labels-chosen,
       supervised-rbf, supervised-boosting]
    settings:
      - {n_items: 1500, n_pairs: [250, 500]}
      - {n_items: 1500, n_answers: [500, 1000]}
      - {n_items: 1500, n_questions: [150, 300]}
    per_method:  # only the subject runs at the half budgets, to be set against the full ones
      pair-likelihood: {only: {n_questions: 0}}
      pair-likelihood-given-classes: &given-pairs
        only: {n_pairs: [0, 500], n_answers: [0, 1000], n_questions: 0}
      mcl: *given-pairs
      spherepair: *given-pairs
      kernel-cca: *given-pairs
      constrained-mixture: *given-pairs
      margin-sampling: &full-budget
        only: {n_pairs: [0, 500], n_answers: [0, 1000], n_questions: [0, 300]}
      majority: *full-budget
      labels-random: *full-budget
      labels-chosen: *full-budget
      supervised-rbf: *full-budget
      supervised-boosting: *full-budget
    test_rows: *other_rows
    metric: *label_metrics
    trials: 3

  images: &images
    layout: images
    protocol: one_scale
    datasets: [mnist, fashion]
    closed: true
    all_classes: true
    give_classes: true
    methods: [pair-likelihood, mcl, spherepair]
    settings:
      - {n_items: 60000, n_answers: [1000, 5000, 10000]}
    per_method:
      mcl:
        trials: 2
        params:
          {n_components: 50, n_hidden: 128, n_steps: 60, alphas: [0.0001, 0.001, 0.01],
           error_rates: [[0, 0]]}
      spherepair:
        trials: 2
        params: {n_components: 50, n_hidden: 256, n_steps: 80, alphas: [0.001, 0.01], n_folds: 2}
    test_rows: {last: 10000}
    metric: [accuracy, adjusted_rand]
    trials: 3
    block_size: 1
    mem_mb: 5000

  texts: &texts
    layout: texts
    protocol: one_scale
    datasets: [banking77, clinc150]
    closed: true
    all_classes: true
    methods: [chosen-questions, margin-sampling, kmeans, labels-random, labels-chosen]
    settings:  # every text is an item
      - {n_items: 4500, n_questions: [100, 300, 1000], wrong_answers: [0.0, 0.05]}
    per_method:
      margin-sampling: {params: {start_share: 0.3, patience: 2}}
      kmeans: {only: {n_questions: 1000, wrong_answers: 0}}  # it is shown no answer
    test_rows: {in_place: true}
    metric: [accuracy, adjusted_rand]
    trials: 3
    block_size: 1

  demo-table4:
    <<: *table4
    datasets: [breast-cancer, generated-waveform]
    settings:
      - &small {prior: 0.7, n_pairs: 80, n_unlabeled: 100}
    trials: 3

  demo-figure4:
    <<: *figure4
    datasets: [digits, generated-waveform]
    settings:
      - {prior: 0.7, n_pairs: 50, n_unlabeled: 50}
      - {prior: 0.7, n_pairs: 100, n_unlabeled: 100}
      - {prior: 0.7, n_pairs: 200, n_unlabeled: 200}
    trials: 10

  demo-figure5:
    <<: *figure5
    datasets: [digits, generated-waveform]
    settings:
      - {prior: [0.1, 0.4, 0.7], n_pairs: 40, n_unlabeled: [50, 100, 200, 400]}
    test_rows: {at_prior: 50}
    trials: 20

  demo-theory:
    layout: theory
    repeats: 100

  demo-benchmark:
    <<: *benchmark
    datasets: [breast-cancer, digits]
    methods:  # one of each kind; the paper's baselines are in demo-table4
      [pair-likelihood, su-squared, pck-means, kernel-cca, majority, su-squared-true-prior,
       labels-random, supervised-rbf, km2]
    settings: [*small]
    test_rows: {least_per_class: 100, most_per_class: 300}
    trials: 3

  demo-robustness:
    <<: *robustness
    datasets: [generated-waveform]
    settings:
      - &medium {prior: 0.7, n_pairs: 200, n_unlabeled: 200}
      - {<<: *medium, prior: [0.5, 0.9]}
      - {<<: *medium, n_pairs: [50, 100]}
      - {<<: *medium, random_partners: [0.1, 0.2]}
      - {<<: *medium, opposite_partners: [0.1, 0.2]}
      - {<<: *medium, pairing: pick-a-row}
    trials: 2

  demo-hard-cases:
    <<: *hard-cases
    datasets: [digits]  # demo-robustness has such cases on generated-waveform
    settings:
      - {<<: *medium, prior: [0.5, 0.7, 0.9]}
      - {<<: *medium, pairing: pick-a-row}
      - {<<: *medium, larger_share: 0.2}
    trials: 2

  demo-answers:
    <<: *answers
    datasets: [breast-cancer]
    methods: [pair-likelihood, sdu, cips, mcl, majority, sconf]
    settings:
      - {n_items: 300, n_answers: [50, 200]}
      - {n_items: 300, n_answers: 200, wrong_answers: 0.1}
    trials: 2

  demo-many-classes:
    <<: *many-classes
    datasets: [digits]
    methods: [pair-likelihood, rca, constrained-mixture, mpck-means, majority, supervised-rbf]
    settings:
      - {n_items: 400, n_pairs: 200}
      - {n_items: 400, n_answers: 600}
    trials: 2

  demo-questions:
    <<: *questions
    datasets: [generated-waveform]
    methods: [chosen-questions, random-questions, margin-sampling, explore-consolidate, cobras]
    settings:
      - {n_items: 300, n_questions: [30, 60], wrong_answers: [0.0, 0.05]}
    trials: 2

  demo-cc18:  # on other sets, so that the real ones stay untouched
    <<: *cc18
    datasets: [digits, generated-waveform]
    methods:
      [pair-likelihood, chosen-questions, mcl, margin-sampling, labels-chosen, supervised-boosting]
    settings:
      - {n_items: 300, n_pairs: 100}
      - {n_items: 300, n_answers: 200}
      - {n_items: 300, n_questions: 30}
    per_method:
      pair-likelihood: {only: {n_questions: 0}}
      mcl: {only: {n_questions: 0}}
    trials: 2

  demo-images:
    <<: *images
    datasets: [digits]
    settings:
      - {n_items: 600, n_answers: [300, 1000]}
    per_method:
      mcl: &once {trials: 1, only: {n_answers: 1000}}
      spherepair: *once
    test_rows: {last: 300}
    trials: 2
    block_size: 2
    mem_mb: 2000

  demo-texts:
    <<: *texts
    datasets: [generated-topics]
    methods: [chosen-questions, margin-sampling, kmeans]
    settings:
      - {n_items: 360, n_questions: [30, 80], wrong_answers: [0.0, 0.05]}
    per_method: {}
    trials: 2
    block_size: 2
