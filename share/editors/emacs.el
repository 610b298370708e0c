;;; Adds mttrace to Dape. Load this from your init file.  -*- lexical-binding: t -*-
;; M-x dape, then `mttrace', opens the traces in the project's folder.
;; `mttrace :trace "FILE"' opens one.  To go backwards, type `reverse-next' or
;; `reverse-continue' in the REPL.
(with-eval-after-load 'dape
  (add-to-list 'dape-configs
               '(mttrace modes (c-mode c-ts-mode c++-mode c++-ts-mode)
                         command "mttrace"
                         command-args ("debug" "--dap")
                         command-cwd dape-command-cwd
                         :type "mttrace"
                         :request "launch"
                         :trace ".")))
