# Exactly /webhook, so that /metrics and /healthz stay private.
# Have your controller take bodies of 25 MB, the most that GitHub sends.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: tcid
spec:
  tls:
    - hosts: [tcid.example.com]
      secretName: tcid-tls
  rules:
    - host: tcid.example.com
      http:
        paths:
          - path: /webhook
            pathType: Exact
            backend:
              service:
                name: web
                port: {name: http}
