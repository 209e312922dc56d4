# Needs the secrets tcid-env, tcid-key and tcid-redis. See docs/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tcid
resources:
  - namespace.yaml
  - redis.yaml
  - web.yaml
  - reviews.yaml
  - scans.yaml
  - ingress.yaml
images:
  - name: tcid
    newName: tcid # Where you pushed the image.
    newTag: 0.1.0
