apiVersion: apps/v1
kind: Deployment
metadata:
  name: reviews
spec:
  replicas: 2
  # A worker has no port to probe, and exits if it cannot start. This stops the rollout of one that does.
  minReadySeconds: 30
  selector:
    matchLabels: {app.kubernetes.io/name: tcid, app.kubernetes.io/component: reviews}
  template:
    metadata:
      labels: {app.kubernetes.io/name: tcid, app.kubernetes.io/component: reviews}
    spec:
      terminationGracePeriodSeconds: 660 # A running job is finished first, and may take 10 minutes.
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001 # Lets this user read the key.
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: reviews
          image: tcid
          args: [tcid-bot, worker, --only, reviews]
          envFrom:
            - secretRef: {name: tcid-env}
          env:
            - name: TCID_PRIVATE_KEY_FILE # In place of the path in tcid-env.
              value: /key/app.pem
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: tcid-redis, key: password}
            - name: TCID_REDIS_URL
              value: redis://:$(REDIS_PASSWORD)@redis:6379
          resources:
            requests: {cpu: 500m, memory: 300Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: key, mountPath: /key, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: key
          secret: {secretName: tcid-key, defaultMode: 288} # 0440
        - name: tmp
          emptyDir: {sizeLimit: 256Mi}
