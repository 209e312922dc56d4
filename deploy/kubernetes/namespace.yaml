apiVersion: v1
kind: Namespace
metadata:
  name: tcid
  labels:
    pod-security.kubernetes.io/enforce: restricted
